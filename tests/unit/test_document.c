/* YAML from memory, its copies and its limits. */
#include "tests/unit/support.h"

#include "solver/case/yaml/document.h"

static void a_copy_outlives_its_original(void **state)
{
    (void)state;
    const char text[] = "\xEF\xBB\xBF"
                        "a: 1\r\nb: [x, y]\r\nbeyond the size";
    struct bte_document original, copy;
    assert_ok(bte_document_parse(&original, "case.yaml", text, strstr(text, "beyond") - text, &err));
    assert_ok(bte_document_set(&original, "b.1=replaced", &err));
    assert_ok(bte_document_set(&original, "b.1=z", &err));
    assert_ok(bte_document_copy(&copy, &original, &err));
    bte_document_free(&original);

    const struct bte_yaml_node *items = bte_yaml_get(&copy.root, "b")->children;
    assert_string_equal(bte_yaml_get(&copy.root, "a")->text, "1");
    assert_string_equal(items[1].text, "z");
    assert_ptr_equal(items[0].place.file, copy.origins[0]);
    assert_int_equal(items[0].place.line, 2);
    assert_string_equal(items[1].place.file, "--set b.1=z");
    assert_int_equal(copy.n_origins, 2);
    bte_document_free(&copy);
}

/* The text is `head`, `count` times `item` with its number, and `tail`. A NULL cause means that it loads. */
static void expect(const char *head, const char *item, int count, const char *tail, const char *cause)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(head, stream);
    for (int n = 0; n < count; n++)
        fprintf(stream, item, n);
    fputs(tail, stream);
    fclose(stream);
    struct bte_document document;
    const int status = bte_document_parse(&document, "case.yaml", text, size, &err);
    bte_document_free(&document);
    free(text);
    if (cause ? status != BTE_BAD_INPUT || !strstr(err.message, cause) : status != BTE_OK)
        stop_test("%s: %s", item, err.message);
}

static void limits_hold_on_both_sides(void **state)
{
    (void)state;
    expect("", "- ", 32, "a", NULL);
    expect("", "- ", 33, "a", "more than 32 levels");
    expect("", "[", 1000000, "", "more than 32 levels");
    expect("&a [*a]", "", 0, "", "more than 32 levels");
    expect("{", "k%d: 1, ", 99999, "}", NULL);
    expect("", "-\n", 100000, "", "100000 values");
    expect("", "- &a%d 1\n", 1000, "", NULL);
    expect("", "- &a%d 1\n", 1001, "", "case.yaml:1001: more than 1000 anchors");
    expect("", "%%TAG !t%d! p\n", 1001, "---\n", "%TAG");
    expect("", "#%999998d\n", 11, "", "may have 10 MB");
}

static void aliases_cannot_multiply_text(void **state)
{
    (void)state;
    BTE_SCOPED char *head = NULL;
    assert_ok(bte_format(&head, &err, "- &a %0100000d\n", 1));
    expect(head, "- *a\n", 1000, "", "more than 10 MB");
}

static void slips_are_named(void **state)
{
    (void)state;
    expect("", "k%d: 1\n", 500, "k7: 2\n", "case.yaml:501: 'k7' is given twice");
    expect("a:\n\tb: 1\n", "", 0, "", "case.yaml:2: not valid YAML: indent with spaces");
    expect("a: 1\n# 5 \xB5m\n", "", 0, "", "UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_outlives_its_original), cmocka_unit_test(limits_hold_on_both_sides),
        cmocka_unit_test(aliases_cannot_multiply_text), cmocka_unit_test(slips_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
