cmake_minimum_required(VERSION 3.25)
project(wavecheck VERSION 0.1.0 LANGUAGES C CXX)

option(WAVECHECK_WERROR "Treat compiler warnings as errors" OFF)
option(WAVECHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Assertions guard the widths of terms, so release builds keep them.
set(CMAKE_CXX_FLAGS_RELEASE -O2)

# An installed program still finds a libLLVM that is outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/Libraries.cmake)

foreach(folder support process codegen semantics/term semantics/solver semantics/state semantics/prover
               semantics/ir semantics/mir semantics/isa verify/core verify/comparisons verify/proving
               verify/pieces verify/testing verify/groups verify/static verify/driver reports fuzzers superopt cli)
  add_subdirectory(${folder})
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

include(cmake/Packaging.cmake)
