find_package(Boost 1.74 CONFIG REQUIRED)

function(napgnn_example source)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE ${ARGN})
endfunction()

napgnn_example(classify.c napgnn::napgnn)
napgnn_example(own_aggregator.cpp napgnn::train)
napgnn_example(predict.cpp napgnn::napgnn)
napgnn_example(route_planner.cpp napgnn::napgnn Boost::headers)
napgnn_example(selection_sort.cpp napgnn::datasets)
# This one looks inside the blocks, through headers that are not public.
napgnn_example(initialisation_study.cpp napgnn_cpu napgnn_sweep)
