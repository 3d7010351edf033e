#pragma once

#include "isomer/dsl/rules.hpp"
#include "rules/activations.hpp"
#include "rules/arithmetic.hpp"
#include "rules/casts.hpp"
#include "rules/composites.hpp"
#include "rules/control.hpp"
#include "rules/convolution.hpp"
#include "rules/detours.hpp"
#include "rules/functions.hpp"
#include "rules/indexing.hpp"
#include "rules/layout.hpp"
#include "rules/linear_algebra.hpp"
#include "rules/logic.hpp"
#include "rules/movement.hpp"
#include "rules/quantisation.hpp"
#include "rules/reductions.hpp"
#include "rules/selection.hpp"
#include "rules/slicing.hpp"

#ifndef ISOMER_SEPARATE
#include "rules/standard.ipp"
#endif
