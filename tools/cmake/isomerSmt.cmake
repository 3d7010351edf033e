# Defines isomer::smt wherever Z3 is found, whether or not it was there when Isomer was installed.

if(TARGET isomer::z3 AND NOT TARGET isomer::smt)
  add_library(isomer::smt INTERFACE IMPORTED)
  # Defined as empty, so that it agrees with a `#define ISOMER_WITH_Z3` in a source file.
  target_compile_definitions(isomer::smt INTERFACE ISOMER_WITH_Z3=)
  target_link_libraries(isomer::smt INTERFACE isomer::isomer isomer::z3)
endif()
