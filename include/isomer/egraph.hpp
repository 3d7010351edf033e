// Equality saturation for any language. Needs only the standard library.
#pragma once

#include "isomer/egraph/explain.hpp"
#include "isomer/egraph/extract.hpp"
#include "isomer/egraph/graph.hpp"
#include "isomer/egraph/print.hpp"
#include "isomer/egraph/rule_set.hpp"
#include "isomer/egraph/runner.hpp"
