find_package(benchmark REQUIRED)

# benchmarks/LIBRARY/NAME.cpp becomes bin/bench_NAME, linked with that library.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_custom_target(benchmarks)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME library)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE wavecheck_${library} benchmark::benchmark)
  target_compile_definitions(bench_${name} PRIVATE WAVECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(benchmarks bench_${name})
endforeach()
