# Defines the program isomer-torchjit from the folder `sources`, and isomer::torchjit, which is
# isomer::isomer with the way to that program. Sets isomer_missing to a message if there is no LibTorch.
#
# LibTorch is found by its files, since its own CMake package asks for all that it was built with.

set(ISOMER_LIBTORCH "" CACHE PATH "The folder that holds LibTorch's include/ and lib/")

function(isomer_add_torchjit sources)
  if(TARGET isomer_torchjit_worker)
    return()
  endif()
  find_path(ISOMER_TORCH_DIR torch/csrc/jit/api/compilation_unit.h HINTS "${ISOMER_LIBTORCH}/include")
  find_library(ISOMER_TORCH_LIBRARY torch HINTS "${ISOMER_LIBTORCH}/lib")
  if(NOT ISOMER_TORCH_DIR OR NOT ISOMER_TORCH_LIBRARY)
    set(isomer_missing "The torchjit backend needs LibTorch. Name its folder with -DISOMER_LIBTORCH=FOLDER." PARENT_SCOPE)
    return()
  endif()
  cmake_path(GET ISOMER_TORCH_LIBRARY PARENT_PATH libraries)

  # LibTorch's headers reach this file alone, so a change to Isomer does not compile them again.
  add_library(isomer_libtorch OBJECT "${sources}/libtorch.cpp")
  target_compile_features(isomer_libtorch PRIVATE cxx_std_20)
  target_include_directories(isomer_libtorch SYSTEM PRIVATE "${ISOMER_TORCH_DIR}")

  add_executable(isomer_torchjit_worker "${sources}/worker.cpp")
  set_target_properties(isomer_torchjit_worker PROPERTIES
    OUTPUT_NAME isomer-torchjit INSTALL_RPATH_USE_LINK_PATH TRUE)
  # No symbol of libtorch itself is used, but in a CUDA build it is what loads the CUDA kernels.
  target_link_libraries(isomer_torchjit_worker PRIVATE isomer::isomer isomer_libtorch
    -Wl,--no-as-needed "${ISOMER_TORCH_LIBRARY}" "${libraries}/libtorch_cpu.so" "${libraries}/libc10.so")

  add_library(isomer_torchjit INTERFACE)
  add_library(isomer::torchjit ALIAS isomer_torchjit)
  add_dependencies(isomer_torchjit isomer_torchjit_worker)
  target_compile_definitions(isomer_torchjit INTERFACE "ISOMER_TORCHJIT=\"$<TARGET_FILE:isomer_torchjit_worker>\"")
  target_link_libraries(isomer_torchjit INTERFACE isomer::isomer)
endfunction()
