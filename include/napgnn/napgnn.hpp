#pragma once

// All of the target napgnn::napgnn. docs/cpp.md describes it.

#include "napgnn/dataset.hpp"
#include "napgnn/error.hpp"
#include "napgnn/model.hpp"
#include "napgnn/nn.hpp"
#include "napgnn/reasoner.hpp"
#include "napgnn/samples.hpp"
