# The libraries that users link, and their installation. They are shared libraries, so that a user's project
# needs none of their dependencies' development files.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# napgnn_library(NAME FILE LAYERS ... [USES ...]) declares napgnn::NAME, made of the layers.
function(napgnn_library name file)
  cmake_parse_arguments(arg "" "" "LAYERS;USES" ${ARGN})
  set(target napgnn_shared_${name})
  add_library(${target} SHARED)
  add_library(napgnn::${name} ALIAS ${target})
  foreach(layer ${arg_LAYERS})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:napgnn_${layer}>)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:napgnn_needs_of_${layer}>)
  endforeach()
  target_link_libraries(${target} PUBLIC ${arg_USES})
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} INTERFACE cxx_std_20)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME ${file} LINKER_LANGUAGE CXX INSTALL_RPATH "$ORIGIN"
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${target} EXPORT napgnn)
endfunction()

napgnn_library(napgnn napgnn LAYERS api models model_file reasoning nn ops devices cpu cuda clrs graph core)
if(NOT NAPGNN_INFERENCE_ONLY)
  napgnn_library(datasets napgnn-datasets LAYERS api_datasets load generators formats transforms io USES napgnn::napgnn)
  napgnn_library(train napgnn-train LAYERS api_commands sweep tasks train USES napgnn::datasets)
  install(TARGETS napgnn_cli)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/napgnn)
install(DIRECTORY include/napgnn TYPE INCLUDE)
install(EXPORT napgnn NAMESPACE napgnn:: FILE napgnnConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/napgnnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/napgnnConfigVersion.cmake DESTINATION ${package_folder})
