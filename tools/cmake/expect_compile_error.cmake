# cmake -DCOMPILER=... -DINCLUDES=... -DSOURCE=... -P expect_compile_error.cmake
#
# SOURCE starts with `// error: TEXT`, and must fail to compile with TEXT in a short output.
cmake_minimum_required(VERSION 3.25)

set(max_lines 30)

file(READ "${SOURCE}" source)
if(NOT source MATCHES "^// error: ([^\n]+)")
  message(FATAL_ERROR "The first line of ${SOURCE} must be `// error: TEXT`.")
endif()
set(expected "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
list(TRANSFORM INCLUDES PREPEND -I)
execute_process(COMMAND "${COMPILER}" -std=c++20 -fsyntax-only ${INCLUDES} "${SOURCE}"
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

string(FIND "${output}" "${expected}" position)
string(REGEX MATCHALL "\n" newlines "${output}")
list(LENGTH newlines lines)
if(status EQUAL 0)
  message(FATAL_ERROR "It compiled, but should fail with: ${expected}")
elseif(position EQUAL -1)
  message(FATAL_ERROR "The error does not say: ${expected}")
elseif(lines GREATER max_lines)
  message(FATAL_ERROR "The error takes ${lines} lines; the limit is ${max_lines}.")
endif()
