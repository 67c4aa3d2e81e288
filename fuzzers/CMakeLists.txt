wavecheck_library(fuzzers reports)

# corpus/ is built into the library, so that an installed wavecheck needs no files beside it.
file(GLOB seeds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/*.ll)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${seeds})
set(entries "")
foreach(seed ${seeds})
  file(READ ${seed} text)
  string(APPEND entries "R\"seed(${text})seed\",\n")
endforeach()
file(CONFIGURE OUTPUT built_in_seeds.inc CONTENT "@entries@" @ONLY)
target_include_directories(wavecheck_fuzzers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# libFuzzer is a static library of clang's runtime, which any compiler can link.
find_library(LIBFUZZER_NO_MAIN REQUIRED
             NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
             HINTS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib
                   /usr/lib/llvm-${LLVM_VERSION_MAJOR}/lib/clang/${LLVM_VERSION_MAJOR}/lib
             PATH_SUFFIXES linux ${LLVM_HOST_TRIPLE}
             DOC "libFuzzer without its main; Debian has it in libclang-rt-22-dev")
find_package(Threads REQUIRED)
target_link_libraries(wavecheck_fuzzers PRIVATE ${LIBFUZZER_NO_MAIN} Threads::Threads ${CMAKE_DL_LIBS})

add_executable(wavecheck-fuzzer fuzzer_main.cpp)
target_link_libraries(wavecheck-fuzzer PRIVATE wavecheck_fuzzers)
install(TARGETS wavecheck-fuzzer)
