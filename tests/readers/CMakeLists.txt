# libFuzzer targets for wavecheck's own readers, under ASan and UBSan. They are built only on request, and
# only the listed sources are instrumented: the rest comes from the ordinary libraries.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

function(reader_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cpp ${ARGN})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_compile_options(fuzz_${name} PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE wavecheck_isa)
endfunction()

reader_fuzzer(assembly codegen/read/assembly.cpp codegen/read/assembly_instruction.cpp codegen/read/assembly_scanner.cpp
              semantics/isa/blocks.cpp semantics/isa/counters.cpp semantics/isa/description.cpp semantics/isa/opcode.cpp
              verify/static/waits/advice.cpp verify/static/waits/analysis.cpp verify/static/waits/decode.cpp
              verify/static/waits/spans.cpp verify/static/waits/waits.cpp)
reader_fuzzer(run_lines codegen/compile/run_lines.cpp codegen/compile/llc_flags.cpp)
