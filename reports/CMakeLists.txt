wavecheck_library(reports verify)

# A page is one self-contained file, so its style and script are built into the program.
foreach(asset style.css script.js)
  file(READ page/${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${asset})
endforeach()
target_include_directories(wavecheck_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
