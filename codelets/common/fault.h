/* A codelet cannot return a status, so it leaves one for whoever waits next. */
#ifndef BTE_CODELETS_COMMON_FAULT_H
#define BTE_CODELETS_COMMON_FAULT_H

#include "codelets/common/portable.h"

/* `cause` must be a static string. The first one recorded is kept. */
BTE_EXTERN void bte_record_fault(const char *cause);

/* Returns the recorded cause, or NULL, and forgets it. */
BTE_EXTERN const char *bte_take_fault(void);

#endif
