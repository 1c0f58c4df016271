// One loop, as a program and as a library. With -DONE_IN=N, every Nth call spoils an element.
#include <stdio.h>

#include "reprise_port.h"

enum { count = 1000 };

static void scale(const double* x, double* y) {
  for (int i = 0; i < count; ++i) y[i] = 2 * x[i];
#ifdef ONE_IN
  static int calls = 0;
  if (++calls % ONE_IN == 0) y[7] = -1;
#endif
}

static int run(const reprise_call* call, void* state) {
  (void)state;
  scale(reprise_input(call, "x")->data, reprise_output(call, "y")->data);
  return REPRISE_OK;
}

const reprise_port* reprise_get_port(void) {
  static const reprise_port port = {REPRISE_PORT_VERSION, REPRISE_HOST, 0, NULL, run, NULL};
  return &port;
}

static FILE* open_in(const char* folder, const char* name, const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return fopen(path, mode);
}

int main(int argc, char** argv) {
  static double x[count];
  static double y[count];
  if (fread(x, sizeof x, 1, open_in(argv[argc - 1], "inputs/x.bin", "rb")) != 1) return 1;
  scale(x, y);
  return fwrite(y, sizeof y, 1, open_in(argv[argc - 1], "outputs/y.bin", "wb")) != 1;
}
