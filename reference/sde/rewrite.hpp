// Equations that are brought to the form of model.hpp by a change to their formulas, so that every
// solver takes them as they are. Both functions throw jit::FormulaError.
#pragma once

#include "reference/jit/compile.hpp"
#include "reference/sde/model.hpp"

namespace reprise::sde {

// Ito's drift f_k + sum over j of C_jk b_j (db_k/dy_j) / 2, for a system in Stratonovich's sense
// with the correlations C. `noise` has each b, then each db_k/dy_k, and then for each correlated
// variable k, db_k/dy_j for each other correlated j.
jit::Program ito_drift(const System& system, const jit::Program& noise);

// Paths that stay where they first meet the condition: comparisons, joined by && and ||. The last
// of the system's variables must be a spare one, which starts at 0 and becomes the clock. `scope`
// is that of its programs, and the result is right only for the system's dt.
System stopped_when(System system, const jit::Formula& condition, const jit::Scope& scope);

}  // namespace reprise::sde
