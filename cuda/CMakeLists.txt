# The tests' emulator compiles these same files for the host.
set(sources adam.cu adjacency.cu attention.cu complete.cu edge_network.cu formulas.cu jobs.cu losses.cu pairs.cu
  columns.cu pooling.cu rows.cu scoring.cu variance.cu witness.cu blas.cpp cuda_backend.cpp dense.cpp job_queue.cpp row_chain.cpp
  stream.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
set(NAPGNN_CUDA_SOURCES ${paths} PARENT_SCOPE)

if(NAPGNN_CUDA)
  if(NAPGNN_UNITY)
    # CMake merges CUDA sources only from 3.31 on. One unit halves nvcc's time.
    list(FILTER paths INCLUDE REGEX "\\.cu$")
    list(TRANSFORM paths REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" includes ${paths})
    file(CONFIGURE OUTPUT kernels.cu CONTENT "${includes}" @ONLY)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/kernels.cu)
  endif()
  napgnn_layer(cuda SOURCES ${sources} library.cpp USES napgnn_backend HIDES CUDA::cudart_static ${CMAKE_DL_LIBS})
  napgnn_compile_cuda(napgnn_cuda)
  set_source_files_properties(library.cpp PROPERTIES
    COMPILE_DEFINITIONS NAPGNN_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
else()
  napgnn_layer(cuda SOURCES absent.cpp USES napgnn_backend)
endif()
