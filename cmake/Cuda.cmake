# Finds nvcc, and says how CUDA sources are compiled.

# The toolkit's installer does not put nvcc on PATH.
find_program(NAPGNN_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT DEFINED NAPGNN_CUDA)
  set(nvcc ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} ${NAPGNN_NVCC})
  list(GET nvcc 0 nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE nvcc_banner ERROR_QUIET)
  if(nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)  # The first with C++20.
    set(cuda_by_default ON)
  endif()
endif()
option(NAPGNN_CUDA "Build the CUDA back end" ${cuda_by_default})
option(NAPGNN_CUDA_LATER "Leave it out until tools/setup next builds everything; tools/quickstart sets this" OFF)
if(NAPGNN_CUDA_LATER)
  set(NAPGNN_CUDA OFF)
endif()
if(NOT NAPGNN_CUDA)
  message(STATUS "CUDA back end: off (it needs nvcc 12 or newer, and NAPGNN_CUDA=ON)")
  return()
endif()

if(NAPGNN_NVCC AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${NAPGNN_NVCC})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75)  # For CMake's own trial of the compiler.
  set(chooses_architectures ON)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # Targets link CUDA::cudart_static by name.
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
if(NOT DEFINED NAPGNN_CUDA_ARCHITECTURES)
  set(architectures 75 80 90)  # Code for sm_80 also runs on sm_86 and sm_89.
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100 120)
  endif()
  if(NOT chooses_architectures)
    set(asked ${CMAKE_CUDA_ARCHITECTURES})
    if(asked STREQUAL "native")
      set(asked ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
    endif()
    string(REGEX MATCHALL "[0-9]+" asked "${asked}")  # Empty for "all", which the default stands for.
    if(asked)
      set(architectures ${asked})
      list(REMOVE_DUPLICATES architectures)
      list(SORT architectures COMPARE NATURAL)
    endif()
  endif()
  set(NAPGNN_CUDA_ARCHITECTURES ${architectures})
endif()
# CMake 3.25 does not know that nvcc has C++20, and would silently leave the flag out.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
message(STATUS "CUDA back end: on, for ${NAPGNN_CUDA_ARCHITECTURES}")

# Sets how nvcc compiles the target's .cu files.
function(napgnn_compile_cuda target)
  # All machine code comes from one PTX, so the slow front end runs once. CUDA_ARCHITECTURES cannot say that.
  list(GET NAPGNN_CUDA_ARCHITECTURES 0 oldest)
  list(JOIN NAPGNN_CUDA_ARCHITECTURES ",sm_" machines)
  set(flags -arch=compute_${oldest} -code=sm_${machines},compute_${oldest} --extended-lambda
    # Only an explicit fmaf is fused, so an expression rounds alike wherever it is inlined, and in the emulator.
    --fmad=false
    -Xptxas=--warn-on-spills,--warn-on-local-memory-usage
    -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
  if(NAPGNN_WERROR)
    list(APPEND flags --Werror=all-warnings -Xptxas=--warning-as-error -Xcompiler=-Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED ON CUDA_ARCHITECTURES OFF)
endfunction()
