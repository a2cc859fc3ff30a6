napgnn_layer(ops
  SOURCES attention.cpp checks.cpp dense.cpp graph.cpp loss.cpp pooling.cpp row_chain.cpp row_transform.cpp tape.cpp tensor.cpp
          edge_network.cpp elementwise.cpp parts.cpp
          complete.cpp edges.cpp
  USES napgnn_backend)
