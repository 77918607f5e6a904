#include "sim/snapshot/pseudonyms.h"

#include "sim/load/custom_resources.h"
#include "sim/load/suggestion.h"

#define DIGITS "0123456789"
#define DEVICE_CLASS_PREFIX "deviceclass.resource.kubernetes.io/"

enum {
    MAX_LABEL_VALUE_LENGTH = 63,
    ADDRESS_PARTS = 4,
    MAX_ORDINAL_DIGITS = 5, /* of a number within a name */
    MAX_NUMBER_DIGITS = 7,  /* of a whole value, which Gt and Lt may compare */
};

/* The words of built-in names, and standard label values that manifests refer to. */
static const char kept_words[] = "default kube system cluster node critical linux windows amd64 "
                                 "arm64 true false 0.0.0.0 topology zone spot on demand reserved";

/* Keys in these domains and their subdomains are defined by Kubernetes or a vendor. */
static const char *const public_domains[] = {
    "kubernetes.io", "k8s.io",     "x-k8s.io",   "k8s.aws",   "aws.com",          "amazonaws.com",
    "amazon.com",    "google.com", "gke.io",     "azure.com", "alibabacloud.com", "openstack.org",
    "openshift.io",  "nvidia.com", "amd.com",    "intel.com", "karpenter.sh",     "keda.sh",
    "argoproj.io",   "helm.sh",    "coreos.com", "schedsim",  "dra.net",
};

/* Subdomains of the above under which users choose the names. */
static const char *const user_domains[] = {
    "node-role.kubernetes.io",
    "node-restriction.kubernetes.io",
    "storageclass.storage.k8s.io",
    "deviceclass.resource.kubernetes.io",
};

static const char public_keys[] =
    "app name pod-template-hash controller-revision-hash pod-template-generation job-name "
    "controller-uid metadata.name default-scheduler CriticalAddonsOnly "
    "ToBeDeletedByClusterAutoscaler DeletionCandidateOfClusterAutoscaler "
    "node-role.kubernetes.io/control-plane node-role.kubernetes.io/master "
    "node-role.kubernetes.io/worker";

/* Consonants only, so that a pseudonym is never a kept word, a number or a YAML boolean. */
void pseudonym_format(uint32_t number, struct string_buffer *out)
{
    static const char letters[] = "bcdfghjklmpqrstvwxz";
    const uint32_t base = sizeof letters - 1;
    for (uint64_t remaining = (uint64_t)number + base; remaining; remaining /= base)
        string_buffer_append_sized(out, &letters[remaining % base], 1);
}

static symbol_t intern_word(struct pseudonyms *pseudonyms, const char *text, size_t length)
{
    if (!pseudonyms->interner)
        pseudonyms->interner = interner_open(NULL);
    return intern_string_sized(pseudonyms->interner, text, length);
}

static void replace_word(struct pseudonyms *pseudonyms, symbol_t word, struct string_buffer *out)
{
    size_t number = map_get_index(&pseudonyms->by_word, word, NULL);
    if (number == MAP_NO_INDEX) {
        number = pseudonyms->words.count;
        map_put_index(&pseudonyms->by_word, word, NULL, number);
        VECTOR_PUSH(&pseudonyms->words, word);
    }
    pseudonym_format((uint32_t)number, out);
}

void pseudonym_replace_string(struct pseudonyms *pseudonyms, const char *text,
                              struct string_buffer *out)
{
    if (*text)
        replace_word(pseudonyms, intern_word(pseudonyms, text, strlen(text)), out);
}

static size_t measure_word(const char *text)
{
    return strcspn(text, "-_.:/|, ");
}

static bool starts_private_address(const char *text)
{
    static const char *const prefixes[] = {"10-", "100-", "172-", "192-168-"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Returns the length of an address such as 10.0.1.23 or ip-10-0-1-23 at `text`, or 0. Without the
 * "ip" prefix and outside the private ranges, dash-separated numbers may be a version and an
 * ordinal, as in kafka-3-6-1-0. */
static size_t measure_ip_address(const char *text)
{
    const char *cursor = strncmp(text, "ip-", 3) == 0 ? text + 3 : text;
    char separator = cursor == text && !starts_private_address(text) ? '.' : '-';
    for (int part = 1;; part++) {
        size_t digits = strspn(cursor, DIGITS);
        if (!digits || digits > 3 || digits != measure_word(cursor))
            return 0;
        cursor += digits;
        if (part == ADDRESS_PARTS)
            return (size_t)(cursor - text);
        if (*cursor++ != separator)
            return 0;
    }
}

void pseudonym_replace_words(struct pseudonyms *pseudonyms, const char *text,
                             struct string_buffer *out)
{
    size_t start = string_buffer_length(out);
    for (const char *cursor = text; *cursor;) {
        size_t length = MAX(measure_ip_address(cursor), measure_word(cursor));
        symbol_t word = intern_word(pseudonyms, cursor, MAX(length, 1));
        size_t max_digits = length == strlen(text) ? MAX_NUMBER_DIGITS : MAX_ORDINAL_DIGITS;
        if ((length == strspn(cursor, DIGITS) && length <= max_digits) ||
            word_list_contains(word, kept_words))
            string_buffer_append(out, word);
        else
            replace_word(pseudonyms, word, out);
        cursor += strlen(word);
    }
    /* A longer value would be invalid in a selector. */
    if (string_buffer_length(out) - start > MAX_LABEL_VALUE_LENGTH &&
        strlen(text) <= MAX_LABEL_VALUE_LENGTH) {
        string_buffer_truncate(out, start);
        pseudonym_replace_string(pseudonyms, text, out);
    }
}

/* Returns true if the first `length` bytes of `text` are one of `domains` or a subdomain of it. */
static bool is_in_domains(const char *text, size_t length, const char *const *domains, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (name_is_in_domain(text, length, domains[i]))
            return true;
    return false;
}

bool pseudonym_is_public_key(const char *text)
{
    size_t length = strcspn(text, "/");
    return word_list_contains(text, public_keys) ||
           (is_in_domains(text, length, public_domains, COUNT_OF(public_domains)) &&
            !is_in_domains(text, length, user_domains, COUNT_OF(user_domains)));
}

void pseudonym_replace_key(struct pseudonyms *pseudonyms, const char *text,
                           struct string_buffer *out)
{
    if (pseudonym_is_public_key(text)) {
        string_buffer_append(out, text);
        return;
    }
    const char *slash = strchr(text, '/');
    if (strncmp(text, DEVICE_CLASS_PREFIX, strlen(DEVICE_CLASS_PREFIX)) == 0) {
        string_buffer_append(out, DEVICE_CLASS_PREFIX);
    } else if (slash) {
        pseudonym_replace_words(pseudonyms, intern_word(pseudonyms, text, (size_t)(slash - text)),
                                out);
        string_buffer_append(out, "/");
    }
    pseudonym_replace_words(pseudonyms, slash ? slash + 1 : text, out);
}

void pseudonym_replace_resource(struct pseudonyms *pseudonyms, const char *text,
                                struct string_buffer *out)
{
    static const char *const quota_prefixes[] = {"requests.", "limits."};
    const char *class_suffix = strstr(text, ".storageclass.storage.k8s.io/");
    if (!class_suffix)
        class_suffix = strstr(text, ".deviceclass.resource.k8s.io/");
    if (class_suffix) {
        pseudonym_replace_words(pseudonyms,
                                intern_word(pseudonyms, text, (size_t)(class_suffix - text)), out);
        string_buffer_append(out, class_suffix);
        return;
    }
    if (strncmp(text, "count/", strlen("count/")) == 0) {
        /* The group of a custom resource has a dot, so its name has two. */
        bool is_custom = strchr(text, '.') != strrchr(text, '.');
        string_buffer_append(out, is_custom ? "count/" : text);
        if (is_custom)
            pseudonym_replace_key(pseudonyms, text + strlen("count/"), out);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(quota_prefixes); i++)
        if (strncmp(text, quota_prefixes[i], strlen(quota_prefixes[i])) == 0) {
            string_buffer_append(out, quota_prefixes[i]);
            text += strlen(quota_prefixes[i]);
        }
    pseudonym_replace_key(pseudonyms, text, out);
}

void pseudonym_replace_image(struct pseudonyms *pseudonyms, const char *text,
                             struct string_buffer *out)
{
    const char *slash = strrchr(text, '/');
    const char *tag = strchr(slash ? slash : text, ':');
    if (!tag) {
        pseudonym_replace_string(pseudonyms, text, out);
        return;
    }
    replace_word(pseudonyms, intern_word(pseudonyms, text, (size_t)(tag - text)), out);
    string_buffer_append(out, ":");
    if (strcmp(tag, ":latest") == 0)
        string_buffer_append(out, "latest");
    else
        pseudonym_replace_string(pseudonyms, tag + 1, out);
}

void pseudonyms_free(struct pseudonyms *pseudonyms)
{
    interner_close(pseudonyms->interner);
    map_free(&pseudonyms->by_word);
    VECTOR_FREE(&pseudonyms->words);
}
