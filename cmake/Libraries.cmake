find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# What every target shares: the include root, warnings and the shared libLLVM.
add_library(wavecheck_common INTERFACE)
target_include_directories(wavecheck_common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(wavecheck_common SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(wavecheck_common INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                  $<$<BOOL:${WAVECHECK_WERROR}>:-Werror>)
target_link_libraries(wavecheck_common INTERFACE LLVM)
if(WAVECHECK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(wavecheck_common INTERFACE ${sanitizers} -O1 -gline-tables-only)
  target_link_options(wavecheck_common INTERFACE ${sanitizers})
endif()

# wavecheck_library(NAME USES...) builds the current folder's sources as wavecheck_NAME.
# A file named main.cpp or *_main.cpp is an executable's, and is left out.
function(wavecheck_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "[/_]main\\.cpp$")
  list(TRANSFORM ARGN PREPEND wavecheck_)
  if(sources)
    add_library(wavecheck_${name} STATIC ${sources})
    target_link_libraries(wavecheck_${name} PUBLIC wavecheck_common ${ARGN})
    # The terms' library has flags of its own, which a shared precompiled header would not match.
    if(name MATCHES "^(support|term)$")
      target_precompile_headers(wavecheck_${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
    else()
      target_precompile_headers(wavecheck_${name} REUSE_FROM wavecheck_support)
    endif()
  else()
    add_library(wavecheck_${name} INTERFACE)
    target_link_libraries(wavecheck_${name} INTERFACE wavecheck_common ${ARGN})
  endif()
endfunction()
