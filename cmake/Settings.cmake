# Compiler settings, and the helper that declares one layer of the project.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# -O3 only lengthens the build outside the kernels, which ask for it themselves.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A target's sources are compiled as one unit, since most of a small file's time goes to the headers and
# templates that it shares with its neighbours. So a folder's files need distinct private names.
set(CMAKE_UNITY_BUILD ${NAPGNN_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
# Nobody replaces the shared libraries' functions, so they may be inlined.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # Inside a project that names no build type, the kernels would run a hundred times slower.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O2>)
endif()
if(NAPGNN_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()
if(NAPGNN_SANITIZE)
  # Optimising instrumented code takes longer than the tests gain from it.
  set(CMAKE_CXX_FLAGS_RELEASE -Og)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-fno-omit-frame-pointer;-g1;-D_GLIBCXX_ASSERTIONS>")
  add_link_options(${sanitizers})
endif()

# napgnn_layer(NAME [FOLDER DIR] [EXCEPT REGEX] [SOURCES ...] [USES ...] [HIDES ...]) declares the static library
# napgnn_NAME, of all the .cpp files under its folder unless SOURCES lists them. USES are seen by its headers;
# HIDES only by its sources.
function(napgnn_layer name)
  cmake_parse_arguments(arg "" "FOLDER;EXCEPT" "SOURCES;USES;HIDES" ${ARGN})
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS
      RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FOLDER}/*.cpp)
  endif()
  if(arg_EXCEPT)
    list(FILTER arg_SOURCES EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  add_library(napgnn_${name} STATIC ${arg_SOURCES})
  target_link_libraries(napgnn_${name} PUBLIC ${arg_USES} PRIVATE ${arg_HIDES})
  # Other projects' libraries alone, for the shared library that takes this layer's objects.
  list(FILTER arg_HIDES EXCLUDE REGEX "^napgnn_")
  add_library(napgnn_needs_of_${name} INTERFACE)
  target_link_libraries(napgnn_needs_of_${name} INTERFACE ${arg_HIDES})
endfunction()
