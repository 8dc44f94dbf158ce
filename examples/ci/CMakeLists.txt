cmake_minimum_required(VERSION 3.16)
project(stats C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

add_library(stats stats.c)
target_include_directories(stats PUBLIC .)
add_executable(stats_test tests/stats_test.c)
target_link_libraries(stats_test stats Threads::Threads)

enable_testing()
add_test(NAME verify_stats
  COMMAND scoopc check tests/stats_test.c --compile-commands ${CMAKE_BINARY_DIR} --timeout 60
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
