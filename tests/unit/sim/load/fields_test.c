#include "sim/load/kinds/kinds.h"
#include "sim/load/parser/documents.h"
#include "tests/support/fixture.h"

struct pod_result {
    struct reader in;
    const struct pod_object *pod;
};

static bool read_pod_document(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct pod_result *result = context;
    reader_begin(&result->in, document->root, document->file, document->kind);
    result->pod = (const struct pod_object *)read_object(&result->in, KIND_POD, document->root);
    return result->pod;
}

static void gated_fields_are_read_only_while_their_gate_is_on(void **state)
{
    static const char yaml[] =
        "metadata: {name: p}\n"
        "spec: {containers: [{name: c, image: i}], resources: {requests: {cpu: 1}},\n"
        "       resourceClaims: [{name: gpu, resourceClaimName: gpu}]}\n"
        "status: {containerStatuses: [{name: c, resources: {requests: {cpu: 2}}}]}\n";
    (void)state;
    for (int gates = 0; gates < 8; gates++) {
        struct features features = {.pod_level_resources = gates & 1,
                                    .dynamic_resource_allocation = gates & 2,
                                    .in_place_pod_vertical_scaling = gates & 4};
        struct diagnostics errors = {0};
        struct pod_result result = {
            .in = {.interner = model_interner_open(), .errors = &errors, .features = &features}};
        struct document_handler handler = {.context = &result, .document = read_pod_document};
        struct error error;
        assert_true(documents_read_text("pod", yaml, strlen(yaml), &handler, &error));

        const struct pod_spec *spec = &result.pod->spec;
        assert_int_equal(spec->resources->requests != NULL, features.pod_level_resources);
        assert_int_equal(spec->rules->resource_claims != NULL,
                         features.dynamic_resource_allocation);
        assert_int_equal(spec->resources->containers->items[0].status_requests != NULL,
                         features.in_place_pod_vertical_scaling);
        interner_close(result.in.interner);
        reader_free(&result.in);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gated_fields_are_read_only_while_their_gate_is_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
