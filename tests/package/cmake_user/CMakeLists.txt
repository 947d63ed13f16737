cmake_minimum_required(VERSION 3.16)
project(user C)

find_package(stencl 99 QUIET)
if(stencl_FOUND)
  message(FATAL_ERROR "stencl ${stencl_VERSION} was taken for version 99")
endif()
find_package(stencl 0.1 REQUIRED)

add_executable(shared sobel.c)
target_link_libraries(shared PRIVATE stencl::stencl)

add_executable(static sobel.c)
target_link_libraries(static PRIVATE stencl::static)

# Its own OpenCL calls get the loader through stencl.
add_executable(own_queue EXCLUDE_FROM_ALL "${OWN_QUEUE}")
target_link_libraries(own_queue PRIVATE stencl::static)
