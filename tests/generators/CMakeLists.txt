napgnn_test(generators SHARED_DATA
  SOURCES
    array_algorithms_test.cpp
    distributions_test.cpp
    files_test.cpp
    graph_algorithms_test.cpp
    protocol_test.cpp
    reference_test.cpp
    samples.cpp
  USES napgnn_load Boost::headers
)
target_compile_definitions(test_generators PRIVATE NAPGNN_SELECTION_SORT="$<TARGET_FILE:example_selection_sort>")
add_dependencies(test_generators example_selection_sort)
