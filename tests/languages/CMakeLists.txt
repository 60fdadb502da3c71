# Takes in the C++ client as a user's project would, with its examples and the tests' programs.
cmake_minimum_required(VERSION 3.21)
project(puppets LANGUAGES C CXX Fortran)

set(SIMSCOUT_EXAMPLES ON)
add_compile_options(-Wall -Wextra)
add_subdirectory(../../clients/cpp simscout)

add_executable(puppet puppet.cpp)
target_link_libraries(puppet PRIVATE simscout::simscout)
