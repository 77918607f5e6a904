#include "sim/snapshot/kubectl.h"

#include "sim/load/classify.h"
#include "sim/load/custom_resources.h"
#include "sim/load/scenario/priority_expander.h"
#include "sim/util/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A running kubectl. */
struct process {
    pid_t pid;
    int output_fd;  /* a pipe from its standard output */
    int message_fd; /* an anonymous file with its standard error */
};

/* `arguments` ends with NULL. Returns 0 or an errno. */
static int spawn_kubectl(const struct kubectl *kubectl, const char *const *arguments, int output_fd,
                         struct process *process)
{
    VECTOR(const char *) words = {0};
    VECTOR_PUSH(&words, kubectl->program);
    while (*arguments)
        VECTOR_PUSH(&words, *arguments++);
    if (kubectl->kubeconfig) {
        VECTOR_PUSH(&words, "--kubeconfig");
        VECTOR_PUSH(&words, kubectl->kubeconfig);
    }
    if (kubectl->context) {
        VECTOR_PUSH(&words, "--context");
        VECTOR_PUSH(&words, kubectl->context);
    }
    VECTOR_PUSH(&words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    if (process->message_fd >= 0)
        posix_spawn_file_actions_adddup2(&actions, process->message_fd, STDERR_FILENO);
    int code = posix_spawnp(&process->pid, kubectl->program, &actions, NULL,
                            (char *const *)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    VECTOR_FREE(&words);
    return code;
}

/* With a `message_fd` of -1, kubectl inherits standard error. */
static bool start_kubectl(const struct kubectl *kubectl, const char *const *arguments,
                          int message_fd, struct process *process, struct error *error)
{
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0)
        return error_set(error, "cannot run %s: %s", kubectl->program, strerror(errno));
    *process = (struct process){.output_fd = pipe_fds[0], .message_fd = message_fd};
    int code = spawn_kubectl(kubectl, arguments, pipe_fds[1], process);
    close(pipe_fds[1]);
    if (!code)
        return true;
    close(pipe_fds[0]);
    return error_set(error, "cannot run %s: %s; install it, or name it with --kubectl",
                     kubectl->program, strerror(code));
}

static bool wait_for_success(const struct process *process)
{
    int status = 0;
    close(process->output_fd);
    return TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0)) == process->pid &&
           WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void read_all(int fd, struct string_buffer *out)
{
    char block[4096];
    for (ssize_t length; (length = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0;)
        string_buffer_append_sized(out, block, (size_t)length);
}

/* Runs kubectl with the NULL-terminated `arguments`, and appends its output to `out`. Fails only if
 * it cannot be started: kubectl prints what it has even when part of a request fails. */
static bool kubectl_capture(const struct kubectl *kubectl, const char *const *arguments,
                            struct string_buffer *out, struct error *error)
{
    struct process process = {0};
    if (!start_kubectl(kubectl, arguments, -1, &process, error))
        return false;
    read_all(process.output_fd, out);
    wait_for_success(&process);
    return true;
}

static void add_resource(struct string_buffer *list, const char *resource)
{
    string_buffer_printf(list, "%s%s", string_buffer_length(list) ? "," : "", resource);
}

static void add_unlisted(struct string_buffer *documents, const char *resource)
{
    string_buffer_printf(documents,
                         "---\n{apiVersion: schedsim/v1, kind: " UNLISTED_KIND
                         ", metadata: {name: '%s'}}\n",
                         resource);
}

/* Lists the modelled kinds, each qualified with its group since a custom resource may have the same
 * plural, and the other `served` resources that may be caveats. */
static void list_resources(const struct kubectl *kubectl, char **served, struct string_buffer *out,
                           struct string_buffer *unlisted)
{
    bool is_discovered = g_strv_contains((const char *const *)served, "pods");
    GHashTable *modelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum kind kind = KIND_OTHER + 1; kind < KIND_COUNT; kind++) {
        const struct kind_descriptor *names = &kind_descriptors[kind];
        char *resource = g_strconcat(names->plural, *names->group ? "." : "", names->group, NULL);
        /* Discovery can be partial, so it decides only for the kinds that may be absent. */
        bool is_served = !kind_has_trait(kind, TRAIT_OPTIONAL) || kubectl->required[kind] ||
                         g_strv_contains((const char *const *)served, resource);
        if (is_served && kubectl->without[kind])
            add_unlisted(unlisted, resource);
        else if (is_served)
            add_resource(out, resource);
        g_hash_table_add(modelled, resource);
    }
    for (char **resource = served; is_discovered && *resource; resource++)
        if (!g_hash_table_contains(modelled, *resource) && resource_may_be_caveat(*resource))
            add_resource(out, *resource);
    g_hash_table_destroy(modelled);
}

/* Adds an UnlistedResource for each line of `messages` that reports a forbidden resource, and
 * prints the other lines. Returns true if there is such a line, and no other error. */
static bool handle_messages(const char *messages, struct string_buffer *unlisted)
{
    GRegex *forbidden =
        g_regex_new("cannot list resource \"([a-z0-9-]+)\" in API group \"([a-z0-9.-]*)\"",
                    G_REGEX_RAW, 0, NULL);
    char **lines = g_strsplit(messages, "\n", -1);
    bool has_forbidden = false;
    bool has_other_error = false;
    for (char **line = lines; *line; line++) {
        char **parts = g_regex_split(forbidden, *line, 0);
        if (g_strv_length(parts) > 2) {
            char *resource = g_strconcat(parts[1], *parts[2] ? "." : "", parts[2], NULL);
            terminal_note("listing %s is forbidden; the snapshot records that", resource);
            add_unlisted(unlisted, resource);
            g_free(resource);
            has_forbidden = true;
        } else if (**line) {
            terminal_print(stderr, STYLE_PLAIN, "%s\n", *line);
            has_other_error |= !g_str_has_prefix(*line, "Warning:");
        }
        g_strfreev(parts);
    }
    g_strfreev(lines);
    g_regex_unref(forbidden);
    return has_forbidden && !has_other_error;
}

/* If listing a resource is forbidden, kubectl prints the others and then exits with an error. */
static bool get_objects(const struct kubectl *kubectl, const char *resources,
                        const struct document_handler *handler, struct string_buffer *unlisted,
                        struct error *error)
{
    const char *arguments[] = {"get", resources, "--all-namespaces", "--output=json", NULL};
    int message_fd = memfd_create("kubectl-messages", MFD_CLOEXEC);
    if (message_fd < 0)
        return error_set(error, "cannot run %s: %s", kubectl->program, strerror(errno));
    struct process process = {0};
    bool ok = start_kubectl(kubectl, arguments, message_fd, &process, error);
    if (ok) {
        ok = documents_read_descriptor("kubectl's output", process.output_fd, handler, error);
        bool succeeded = wait_for_success(&process);
        struct string_buffer messages = {0};
        lseek(message_fd, 0, SEEK_SET);
        read_all(message_fd, &messages);
        if (!handle_messages(string_buffer_get(&messages), unlisted) && !succeeded && ok)
            ok = error_set(error, "%s failed; to skip a kind, pass --without KIND",
                           kubectl->program);
        string_buffer_free(&messages);
    }
    close(message_fd);
    return ok;
}

static bool on_version_document(void *out, const struct document *document, struct error *error)
{
    (void)error;
    const char *version =
        value_find_string(value_find(document->root, "serverVersion"), "gitVersion");
    if (version)
        string_buffer_append(out, version);
    return true;
}

void kubectl_read_server_version(const struct kubectl *kubectl, struct string_buffer *out)
{
    struct document_handler handler = {.context = out, .document = on_version_document};
    struct string_buffer output = {0};
    struct error ignored; /* the nodes' kubeletVersion then gives the version */
    if (kubectl_capture(kubectl, (const char *[]){"version", "--output=json", NULL}, &output,
                        &ignored))
        documents_read_text("kubectl's output", string_buffer_get(&output),
                            string_buffer_length(&output), &handler, &ignored);
    string_buffer_free(&output);
}

static bool get_priority_config_map(const struct kubectl *kubectl,
                                    const struct document_handler *handler, struct error *error)
{
    const char *name = PRIORITY_CONFIG_MAP;
    const char *arguments[] = {
        "get",           "configmap", name, "--namespace", kubectl->priority_namespace,
        "--output=json", NULL};
    struct string_buffer output = {0};
    bool ok = kubectl_capture(kubectl, arguments, &output, error) &&
              (string_buffer_length(&output) ||
               error_set(error, "--priority-expander: %s cannot get ConfigMap %s/%s",
                         kubectl->program, kubectl->priority_namespace, name)) &&
              documents_read_text("kubectl's output", string_buffer_get(&output),
                                  string_buffer_length(&output), handler, error);
    string_buffer_free(&output);
    return ok;
}

bool kubectl_read(const struct kubectl *kubectl, const struct document_handler *handler,
                  struct error *error)
{
    static const char *const discover[] = {"api-resources", "--verbs=list", "--output=name", NULL};
    struct string_buffer discovered = {0};
    if (!kubectl_capture(kubectl, discover, &discovered, error))
        return false;
    char **served = g_strsplit(string_buffer_get(&discovered), "\n", -1);
    struct string_buffer resources = {0};
    struct string_buffer unlisted = {0};
    list_resources(kubectl, served, &resources, &unlisted);
    bool ok = get_objects(kubectl, string_buffer_get(&resources), handler, &unlisted, error) &&
              (!kubectl->priority_namespace || get_priority_config_map(kubectl, handler, error)) &&
              (!string_buffer_length(&unlisted) ||
               documents_read_text("the snapshot", string_buffer_get(&unlisted),
                                   string_buffer_length(&unlisted), handler, error));
    g_strfreev(served);
    string_buffer_free(&discovered);
    string_buffer_free(&resources);
    string_buffer_free(&unlisted);
    return ok;
}
