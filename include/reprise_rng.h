/* PRAND's generators for C and, through reprise_rng.f90, Fortran. Link with -lreprise_rng.
   A generator may be used by one thread at a time. */
#ifndef REPRISE_RNG_H
#define REPRISE_RNG_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct reprise_rng reprise_rng;

enum { REPRISE_RNG_UINT32, REPRISE_RNG_FLOAT, REPRISE_RNG_DOUBLE };

/* `name` is "mt19937", "gm19" and so on. `stream` is a decimal number; if it is null or empty, the
   generator starts in its default state. Returns null on failure. */
reprise_rng* reprise_rng_create(const char* name, const char* stream_kind, const char* stream);
void reprise_rng_destroy(reprise_rng* generator);

/* Why this thread's last call failed, or a warning that a new stream, a jump or a fill overlaps
 * another stream. Else empty.
 */
const char* reprise_rng_message(void);

uint32_t reprise_rng_next(reprise_rng* generator);
/* The next word times 2^-32. */
double reprise_rng_uniform(reprise_rng* generator);

/* The rest return 0 on success. An offset is decimal or a power such as "2^100", up to 2^512. */
int reprise_rng_jump(reprise_rng* generator, const char* offset);
int reprise_rng_skip(reprise_rng* generator, int64_t count);

/* As in PRAND, a fill does not advance the generator: skip by the count. The second fills memory on
   the current CUDA device, and waits for it. */
int reprise_rng_fill(const reprise_rng* generator, void* values, int64_t count, int type);
int reprise_rng_fill_device(const reprise_rng* generator, void* values, int64_t count, int type);

#ifdef __cplusplus
}
#endif

#endif
