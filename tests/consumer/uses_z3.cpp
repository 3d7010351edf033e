// isomer::smt must bring Z3's header, its library, and the macro that enables Isomer's use of them.
#include <z3++.h>

#ifndef ISOMER_WITH_Z3
#error "isomer::smt does not define ISOMER_WITH_Z3"
#endif

int main() {
  z3::context context;
  return (context.int_val(1) + 1 == 2).simplify().is_true() ? 0 : 1;
}
