# Read by find_package(isomer). The one component is `smt`, which adds Z3.

include("${CMAKE_CURRENT_LIST_DIR}/isomerDependencies.cmake")
if(isomer_missing)
  set(isomer_FOUND FALSE)
  set(isomer_NOT_FOUND_MESSAGE "${isomer_missing}")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/isomerTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/isomerSmt.cmake")

set(isomer_smt_FOUND FALSE)
if(TARGET isomer::smt)
  set(isomer_smt_FOUND TRUE)
endif()
foreach(isomer_component IN LISTS isomer_FIND_COMPONENTS)
  if(isomer_FIND_REQUIRED_${isomer_component} AND NOT isomer_${isomer_component}_FOUND)
    set(isomer_FOUND FALSE)
    set(isomer_NOT_FOUND_MESSAGE
      "Component ${isomer_component} is not available. The only one is smt, which needs Z3 (Debian: libz3-dev).")
  endif()
endforeach()
