/* Turns a GiftBTE case into one of ours. docs/giftbte.md says what becomes of each setting. */
#ifndef BTE_SOLVER_CONVERT_GIFTBTE_H
#define BTE_SOLVER_CONVERT_GIFTBTE_H

#include "base/notice.h"
#include "solver/convert/giftbte/bundle.h"

/* `folder` is where GiftBTE would run. Adds case.yaml to the bundle, after the files that it names. Whatever
 * is not carried over goes to the listener, and into the case's opening comment. */
int bte_import_giftbte(const char *folder, const struct bte_listener *listener, struct bte_bundle *bundle,
                       struct bte_error *err);

#endif
