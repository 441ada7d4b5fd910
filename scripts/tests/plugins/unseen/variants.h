/* Makes a plug-in of the names in VARIANTS(X), which the including file defines, as it does the two
   functions below. Variants named lawful_* break no promise, and each of the others has one fault.
   All were written from the contract alone, without sight of the checker's programs. */
#ifndef UNSEEN_VARIANTS_H
#define UNSEEN_VARIANTS_H

#include <handlebench/impl.h>

#define ENUMERATE(name) name,
typedef enum { VARIANTS(ENUMERATE) VARIANT_COUNT } variant;

static hnd_status open_variant(variant is, const hnd_config *config, void **out);
/* All but abi, name and open. */
static hnd_impl declare(variant is);

#define DEFINE_OPEN(name)                                                 \
    static hnd_status open_##name(const hnd_config *config, void **out) { \
        return open_variant(name, config, out);                           \
    }
VARIANTS(DEFINE_OPEN)

/* NOLINTNEXTLINE(misc-definitions-in-headers): one file of each module includes this. */
const hnd_impl *hnd_plugin(size_t index) {
#define ROW(variant) {.name = #variant, .open = open_##variant},
    static const hnd_impl named[] = {VARIANTS(ROW)};
    static hnd_impl impls[VARIANT_COUNT];
    if (index >= VARIANT_COUNT)
        return NULL;
    impls[index] = declare((variant)index);
    impls[index].abi = HND_ABI;
    impls[index].name = named[index].name;
    impls[index].open = named[index].open;
    return &impls[index];
}

#endif
