# The libraries that users link, and their installation. They are shared libraries, so that a user's project
# needs none of their dependencies' development files.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# napgnn_library(NAME FILE LAYERS ... [USES ...] [SERVES ...]) declares napgnn::NAME, made of the layers. It exports
# the public interface, and what the layers of SERVES need.
function(napgnn_library name file)
  cmake_parse_arguments(arg "" "" "LAYERS;USES;SERVES" ${ARGN})
  set(target napgnn_shared_${name})
  add_library(${target} SHARED)
  add_library(napgnn::${name} ALIAS ${target})
  foreach(layer ${arg_LAYERS})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:napgnn_${layer}>)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:napgnn_needs_of_${layer}>)
  endforeach()
  set(exports ${PROJECT_BINARY_DIR}/${file}.exports)
  list(TRANSFORM arg_LAYERS REPLACE .+ "$<TARGET_OBJECTS:napgnn_\\0>" OUTPUT_VARIABLE own)
  list(TRANSFORM arg_SERVES REPLACE .+ "$<TARGET_OBJECTS:napgnn_\\0>" OUTPUT_VARIABLE served)
  add_custom_command(OUTPUT ${exports} DEPENDS ${own} ${served} ${PROJECT_SOURCE_DIR}/cmake/list_exports.sh
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/list_exports.sh ${CMAKE_NM} ${PROJECT_SOURCE_DIR}/include/napgnn ${exports}
      ${own} -- ${served}
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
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

  set(pc_file ${file})
  string(REPLACE "napgnn::napgnn" napgnn pc_requires "${arg_USES}")
  string(REPLACE :: - pc_requires "${pc_requires}")
  file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
  configure_file(cmake/napgnn.pc.in ${file}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(NOT NAPGNN_INFERENCE_ONLY)
  set(dataset_layers api_datasets load generators formats transforms io)
  set(train_layers api_commands sweep tasks train report)
endif()
napgnn_library(napgnn napgnn LAYERS api models model_file reasoning nn ops devices cpu cuda clrs graph core
  SERVES ${dataset_layers} ${train_layers})
if(NOT NAPGNN_INFERENCE_ONLY)
  napgnn_library(datasets napgnn-datasets LAYERS ${dataset_layers} USES napgnn::napgnn SERVES ${train_layers})
  napgnn_library(train napgnn-train LAYERS ${train_layers} USES napgnn::datasets)
  install(TARGETS napgnn_cli)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/napgnn)
install(DIRECTORY include/napgnn TYPE INCLUDE)
install(EXPORT napgnn NAMESPACE napgnn:: FILE napgnnConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/napgnnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/napgnnConfigVersion.cmake DESTINATION ${package_folder})
