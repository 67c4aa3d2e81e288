find_package(GTest REQUIRED)
include(GoogleTest)

# tests/LIBRARY/*.cpp becomes bin/test_LIBRARY, which links only that library and what it may use.
foreach(library support process codegen term solver state ir mir isa verify reports fuzzers superopt cli)
  file(GLOB sources CONFIGURE_DEPENDS ${library}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${library} ${sources})
  target_link_libraries(test_${library} PRIVATE wavecheck_${library} GTest::gmock GTest::gtest_main)
  # Optimising test bodies would double their build time and gain nothing.
  target_compile_options(test_${library} PRIVATE -O0)
  target_compile_definitions(test_${library} PRIVATE WAVECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     WAVECHECK_BINARY_DIR="${PROJECT_BINARY_DIR}/bin")
  if(library STREQUAL cli)
    add_dependencies(test_cli wavecheck)
  endif()
  gtest_discover_tests(test_${library} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endforeach()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_library(instrumented MODULE fuzzers/instrumented/library.cpp)
  target_compile_options(instrumented PRIVATE -O0 -fsanitize-coverage=inline-8bit-counters)
  target_compile_definitions(test_fuzzers PRIVATE WAVECHECK_INSTRUMENTED="$<TARGET_FILE:instrumented>")
  add_dependencies(test_fuzzers instrumented)
endif()

add_subdirectory(readers)
