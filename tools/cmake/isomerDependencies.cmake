# Defines isomer::dependencies, and isomer::z3 if Z3 is there; sets isomer_missing to a message if a
# required package is not. Serves both the checkout and an installed package.
#
# Packages are found by their headers, since some distributions ship those without CMake files.

find_package(Threads)
find_path(ISOMER_BOOST_DIR boost/hana.hpp)
find_path(ISOMER_XTENSOR_DIR NAMES xtensor/containers/xarray.hpp xtensor/xarray.hpp)
find_path(ISOMER_XTL_DIR xtl/xtl_config.hpp)
find_path(ISOMER_JSON_DIR nlohmann/json.hpp)
find_path(ISOMER_Z3_DIR z3++.h PATH_SUFFIXES z3)
find_library(ISOMER_Z3_LIBRARY z3)

set(isomer_missing "")
foreach(isomer_variable Threads_FOUND ISOMER_BOOST_DIR ISOMER_XTENSOR_DIR ISOMER_XTL_DIR ISOMER_JSON_DIR)
  if(NOT ${isomer_variable})
    string(APPEND isomer_missing " ${isomer_variable}")
  endif()
endforeach()
if(isomer_missing)
  string(PREPEND isomer_missing "Isomer needs the headers of Boost, xtensor and nlohmann/json "
                                "(Debian: libboost-dev libxtensor-dev nlohmann-json3-dev). Not found:")
  return()
endif()

if(NOT TARGET isomer::dependencies)
  add_library(isomer::dependencies INTERFACE IMPORTED)
  target_include_directories(isomer::dependencies INTERFACE
    "${ISOMER_BOOST_DIR}" "${ISOMER_XTENSOR_DIR}" "${ISOMER_XTL_DIR}" "${ISOMER_JSON_DIR}")
  target_compile_features(isomer::dependencies INTERFACE cxx_std_20)
  # The reference must round where its source says so, not where the compiler fuses a multiply and an add.
  target_compile_options(isomer::dependencies INTERFACE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-ffp-contract=off>)
  target_link_libraries(isomer::dependencies INTERFACE Threads::Threads)
endif()

if(ISOMER_Z3_DIR AND ISOMER_Z3_LIBRARY AND NOT TARGET isomer::z3)
  add_library(isomer::z3 UNKNOWN IMPORTED)
  set_target_properties(isomer::z3 PROPERTIES
    IMPORTED_LOCATION "${ISOMER_Z3_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ISOMER_Z3_DIR}")
endif()
