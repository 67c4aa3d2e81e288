# `cmake --install build` installs; `cpack --config build/CPackConfig.cmake -B build` makes a .deb.
install(FILES README.md LICENSE TYPE DOC OPTIONAL)
foreach(folder docs corpus)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder})
    install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_DATADIR}/wavecheck)
  endif()
endforeach()
install(DIRECTORY reports/findings DESTINATION ${CMAKE_INSTALL_DATADIR}/wavecheck/reports)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavecheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds, and proves the absence of, wrong code from LLVM's AMDGPU backend")
set(CPACK_PACKAGE_DESCRIPTION "A translation validator, fuzzer and superoptimizer that needs no GPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# llvm-22 has the llc that runs MIR, and the flags that only llc's own main knows.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, libz3-4, libllvm22, llvm-22")
include(CPack)
