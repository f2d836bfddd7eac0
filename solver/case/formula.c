#include "solver/case/formula.h"

#include <math.h>
#include <muParserDLL.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "solver/case/points.h"
#include "solver/case/yaml/values.h"

enum { TIME = 3 };         /* the variable after x, y and z */
enum { TOO_LONG = 20000 }; /* for muparser */

struct bte_formula {
    const struct bte_node *node;
    muParserHandle_t parser;   /* NULL unless it is a formula */
    struct bte_points *points; /* NULL unless it is a file */
    bool is_constant, uses_time, uses_place;
    double constant;
    double variables[4];
};

/* muparser takes a lone '=' as an assignment, where the user meant a comparison. */
static bool assigns(const char *text)
{
    for (const char *at = strchr(text, '='); at; at = strchr(at + 1, '='))
        if (at[1] != '=' && (at == text || !strchr("<>!=", at[-1])))
            return true;
    return false;
}

/* muparser quotes the rest of a formula into a buffer of 2,048 bytes, which a long one overruns. */
static int reject_syntax(const struct bte_formula *f, struct bte_error *err)
{
    const struct bte_node *node = f->node;
    char position[64];
    snprintf(position, sizeof position, "the fault is at position %d", mupGetErrorPos(f->parser));
    return BTE_REJECT(err, node->place, "%s '%.200s' is neither a number nor a formula of x, y, z and t: %s",
                      node->key, node->text,
                      strlen(node->text) < 1000 ? mupGetErrorMsg(f->parser) : position);
}

static int compile(struct bte_formula *f, struct bte_error *err)
{
    static const char *const names[] = {"x", "y", "z", "t"};
    const struct bte_node *node = f->node;
    if (strlen(node->text) >= TOO_LONG)
        return BTE_REJECT(err, node->place, "%s must be shorter than %d letters; use a file of points",
                          node->key, TOO_LONG);
    f->parser = mupCreate(muBASETYPE_FLOAT);
    for (int v = 0; v < BTE_COUNT(names); v++)
        mupDefineVar(f->parser, names[v], &f->variables[v]);
    mupDefineConst(f->parser, "pi", M_PI);
    mupSetExpr(f->parser, node->text);

    int n_results = 0;
    const double *results = mupEvalMulti(f->parser, &n_results);
    if (mupError(f->parser))
        return reject_syntax(f, err);
    if (n_results != 1)
        return BTE_REJECT(err, node->place,
                          "%s '%.200s' has a stray comma; write numbers with a decimal point", node->key,
                          node->text);
    if (assigns(node->text))
        return BTE_REJECT(err, node->place, "%s '%.200s' has a lone '='; compare with '=='", node->key,
                          node->text);
    f->constant = results[0];
    for (int v = 0; v < mupGetExprVarNum(f->parser); v++) {
        const char *name;
        double *variable;
        mupGetExprVar(f->parser, v, &name, &variable);
        *(variable == &f->variables[TIME] ? &f->uses_time : &f->uses_place) = true;
    }
    f->is_constant = !f->uses_time && !f->uses_place;
    if (f->is_constant && !isfinite(f->constant))
        return BTE_REJECT(err, node->place, "%s '%.200s' is not finite", node->key, node->text);
    return BTE_OK;
}

int bte_formula_create(const struct bte_node *node, const struct bte_document *document,
                       struct bte_formula **formula, struct bte_error *err)
{
    BTE_ALLOCATE(*formula, 1, err);
    (*formula)->node = node;
    if (node->kind == BTE_MAP)
        return bte_points_create(node, document, &(*formula)->points, err);
    const char *text;
    BTE_TRY(bte_read_text(node, &text, err));
    (*formula)->is_constant = bte_parse_number(text, &(*formula)->constant);
    return (*formula)->is_constant ? BTE_OK : compile(*formula, err);
}

void bte_formula_destroy(struct bte_formula *formula)
{
    if (!formula)
        return;
    if (formula->parser)
        mupRelease(formula->parser);
    bte_points_destroy(formula->points);
    free(formula);
}

bool bte_formula_is_constant(const struct bte_formula *formula, double *value)
{
    *value = formula->constant;
    return formula->is_constant;
}

bool bte_formula_varies_in_time(const struct bte_formula *formula)
{
    return formula->uses_time;
}

bool bte_formula_varies_in_space(const struct bte_formula *formula)
{
    return formula->uses_place || formula->points;
}

void bte_formula_set_time(struct bte_formula *formula, double time)
{
    formula->variables[TIME] = time;
}

int bte_formula_check_scale(const struct bte_formula *formula, const double lower[3], const double upper[3],
                            struct bte_error *err)
{
    return formula->points ? bte_points_check_scale(formula->points, lower, upper, err) : BTE_OK;
}

int bte_formula_evaluate(struct bte_formula *formula, const double position[3], double *value,
                         struct bte_error *err)
{
    if (bte_formula_is_constant(formula, value))
        return BTE_OK;
    if (formula->points)
        return bte_points_evaluate(formula->points, position, value, err);
    memcpy(formula->variables, position, 3 * sizeof *position);
    *value = mupEval(formula->parser);
    if (isfinite(*value))
        return BTE_OK;
    char when[64] = "";
    if (formula->uses_time)
        snprintf(when, sizeof when, " when t is %g", formula->variables[TIME]);
    return BTE_REJECT(err, formula->node->place, "%s '%.200s' is not finite at (%g, %g, %g)%s",
                      formula->node->key, formula->node->text, position[0], position[1], position[2], when);
}

bool bte_formula_doubt(const struct bte_formula *formula, char *text, size_t size)
{
    return formula->points && bte_points_doubt(formula->points, text, size);
}
