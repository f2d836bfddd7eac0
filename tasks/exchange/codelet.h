/* The codelet of one collective. It lies here, since codelets/ may not call comm/. */
#ifndef BTE_TASKS_EXCHANGE_CODELET_H
#define BTE_TASKS_EXCHANGE_CODELET_H

#include "codelets/common/portable.h"
#include "comm/exchange.h"

enum { BTE_EXCHANGE_MOMENTS, BTE_EXCHANGE_GATHERED };

struct bte_exchange_arguments {
    const struct bte_exchange *exchange;
    int count;
    bool gathers;
};

BTE_EXTERN struct starpu_codelet bte_exchange_codelet;

#endif
