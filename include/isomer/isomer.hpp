#pragma once

// All of Isomer. Define ISOMER_WITH_Z3, and link Z3, for rule proofs and the solver-based generators.
// Define ISOMER_RULES_ONLY in a file that only declares rules and operators, and it compiles in seconds.

#include "isomer/rewrite/dsl.hpp"
#include "isomer/rewrite/rules.hpp"

#ifndef ISOMER_RULES_ONLY
#include "isomer/cli/command_line.hpp"
#include "isomer/egraph.hpp"
#include "isomer/fuzz/fuzzer.hpp"
#include "rules/standard.hpp"

#ifdef ISOMER_WITH_Z3
#include "isomer/fuzz/with_z3.hpp"
#include "isomer/smt/validator.hpp"
#endif
#endif
