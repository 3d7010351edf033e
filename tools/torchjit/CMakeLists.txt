# The worker alone, as tools/run builds it.
cmake_minimum_required(VERSION 3.25)
project(isomer_torchjit LANGUAGES CXX)

set(ISOMER_BUILD_TORCHJIT ON)
add_subdirectory(../.. isomer)
