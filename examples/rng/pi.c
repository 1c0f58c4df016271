/* Estimates pi from one stream of a generator: pi NAME STREAM */
#include <inttypes.h>
#include <stdio.h>

#include "reprise_rng.h"

enum { points = 100000 };

int main(int argc, char** argv) {
  static double xy[2 * points];
  reprise_rng* generator =
      reprise_rng_create(argc > 1 ? argv[1] : "mrg32k3a", "default", argc > 2 ? argv[2] : "0");
  if (generator == NULL || reprise_rng_fill(generator, xy, 2 * points, REPRISE_RNG_DOUBLE) != 0 ||
      reprise_rng_skip(generator, 2 * points) != 0) {
    fprintf(stderr, "%s\n", reprise_rng_message());
    reprise_rng_destroy(generator);
    return 2;
  }
  if (*reprise_rng_message()) fprintf(stderr, "warning: %s\n", reprise_rng_message());
  int inside = 0;
  for (int i = 0; i < 2 * points; i += 2) inside += xy[i] * xy[i] + xy[i + 1] * xy[i + 1] < 1;
  printf("pi %.5f next %" PRIu32 "\n", 4.0 * inside / points, reprise_rng_next(generator));
  reprise_rng_destroy(generator);
  return 0;
}
