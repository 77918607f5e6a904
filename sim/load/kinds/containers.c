/* A pod's containers: resources, images and ports. */
#include "sim/load/kinds/pod_internal.h"

struct container_draft {
    symbol_t name, image;
    struct requirements requirements;
    enum restart_policy restart_policy;
    const struct value *ports, *restart_rules;
};

/* Accumulates the containers of one pod. */
struct container_list {
    const struct container_source *from;
    const struct pod_claim_refs *claims;
    struct container *containers;
    symbol_t *images;
    size_t count;
    struct port_list ports;
    bool restarts_all_containers;
};

bool read_image(struct reader *in, const struct value *value, void *out)
{
    static const char latest[] = ":latest";
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    const char *slash = strrchr(value->text, '/');
    if (!value->length || strchr(slash ? slash : value->text, ':'))
        return read_symbol(in, value, out);
    char *tagged = arena_alloc(&in->scratch, value->length + sizeof latest);
    memcpy(tagged, value->text, value->length);
    memcpy(tagged + value->length, latest, sizeof latest);
    *(symbol_t *)out = intern_string(in->interner, tagged);
    return true;
}

static const struct field restart_rule_fields[] = {KEPT("action", REDACT(NONE)), {0}};

const struct field container_fields[] = {
    REQUIRED("name", read_dns_label, struct container_draft, name, REDACT(NAME)),
    OPTIONAL("image", read_image, struct container_draft, image, REDACT(IMAGE)),
    OPTIONAL("resources", read_requirements, struct container_draft, requirements,
             CHILDREN(requirements_fields)),
    OPTIONAL("ports", read_value, struct container_draft, ports, CHILDREN(port_fields)),
    CHOICE("restartPolicy", restart_policy_names, struct container_draft, restart_policy),
    OPTIONAL("restartPolicyRules", read_list_value, struct container_draft, restart_rules,
             CHILDREN(restart_rule_fields), GATE(container_restart_rules)),
    ACCEPTED("command args workingDir env envFrom resizePolicy volumeMounts "
             "volumeDevices livenessProbe readinessProbe startupProbe lifecycle imagePullPolicy "
             "terminationMessagePath terminationMessagePolicy securityContext stdin stdinOnce tty"),
    {0},
};

static void check_claim_reference(struct reader *in, const struct value *reference,
                                  const struct pod_claim_refs *claims)
{
    EACH (claim, claims)
        if (value_field_equals(reference, "name", claim->name))
            return;
    reader_fail_field(in, reference, "name",
                      "must be one of the names in the pod's resourceClaims");
}

static void check_container(struct reader *in, const struct value *value,
                            const struct container_draft *draft, const struct container_list *all)
{
    if (!draft->image)
        reader_fail_field(in, value, "image", "required");
    for (size_t i = 0; i < all->count; i++)
        if (all->containers[i].name == draft->name)
            reader_fail_field(in, value, "name", "another container has this name");
    const struct value *references = value_find(value_find(value, "resources"), "claims");
    if (value_first_child(references) &&
        reader_is_enabled(in, FEATURE_GATE(dynamic_resource_allocation)))
        EACH_CHILD (reference, references)
            check_claim_reference(in, reference, all->claims);
}

/* The host ports of a non-sidecar init container are validated but not counted. */
static void add_ports(struct reader *in, const struct value *value, enum container_role role,
                      struct port_list *ports)
{
    size_t before = ports->count;
    if (value)
        read_ports(in, value, ports);
    if (role == CONTAINER_INIT || (role == CONTAINER_SIDECAR && ports->count > before &&
                                   !reader_is_enabled(in, FEATURE_GATE(sidecar_host_ports))))
        ports->count = before;
    if (role != CONTAINER_REGULAR)
        ports->conflict_start = ports->count;
}

static void add_container(struct reader *in, const struct value *value, enum container_role role,
                          struct container_list *all)
{
    struct container_draft draft = {.restart_policy = RESTART_NEVER};
    if (read_fields(in, value, container_fields, &draft) && !in->trusted)
        check_container(in, value, &draft, all);
    if (role == CONTAINER_INIT && draft.restart_policy == RESTART_ALWAYS)
        role = CONTAINER_SIDECAR;
    add_ports(in, draft.ports, role, &all->ports);

    struct container container = {
        .name = draft.name ? draft.name : symbol_empty,
        .requests = draft.requirements.requests,
        .limits = draft.requirements.limits,
        .role = role,
    };
    if (all->from->needs_defaults)
        container.requests =
            amounts_with_defaults(in->interner, container.requests, container.limits);
    if (all->from->status && role != CONTAINER_INIT)
        container.status_requests = read_status_requests(in, all->from->status, &container);
    EACH_CHILD (rule, draft.restart_rules) {
        const char *action = value_get_string(rule, "action");
        all->restarts_all_containers |= action && strcmp(action, "RestartAllContainers") == 0;
    }
    all->images[all->count] = draft.image ? draft.image : symbol_empty;
    all->containers[all->count++] = container;
}

static size_t count_ports(const struct value *containers)
{
    size_t count = 0;
    EACH_CHILD (container, containers) {
        const struct value *ports = value_find(container, "ports");
        count += value_first_child(ports) ? ports->length : 0;
    }
    return count;
}

void require_node_feature(struct interner *interner, struct pod_rules *rules, const char *feature)
{
    symbol_t name = intern_string(interner, feature);
    rules->node_features =
        intern_list_append(interner, rules->node_features, (const void *)&name, sizeof name);
}

const struct pod_resources *read_containers(struct reader *in, const struct container_source *from,
                                            struct pod_rules *rules)
{
    size_t count = (from->containers ? from->containers->length : 0) +
                   (from->init_containers ? from->init_containers->length : 0);
    size_t port_count = count_ports(from->containers) + count_ports(from->init_containers);
    struct container_list all = {
        .from = from,
        .claims = rules->resource_claims,
        .containers = reader_alloc_scratch(in, count, sizeof(struct container)),
        .images = reader_alloc_scratch(in, count, sizeof(symbol_t)),
        .ports = {.items = reader_alloc_scratch(in, port_count, sizeof(struct host_port)),
                  .host_network = rules->host_network,
                  .needs_defaults = from->needs_defaults},
    };
    EACH_CHILD (value, from->init_containers)
        add_container(in, value, CONTAINER_INIT, &all);
    EACH_CHILD (value, from->containers)
        add_container(in, value, CONTAINER_REGULAR, &all);

    rules->images = intern_list(in->interner, all.images, count, sizeof(symbol_t));
    rules->ports = port_list_finish(in->interner, &all.ports);
    if (all.restarts_all_containers)
        require_node_feature(in->interner, rules, NODE_FEATURE_RESTART_ALL_CONTAINERS);
    struct pod_resources resources = {
        .containers =
            intern_list_cached(in->interner, all.containers, count, sizeof(struct container)),
        .overhead = from->overhead,
    };
    if (from->resources)
        read_pod_level_resources(in, from, &resources);
    if (from->status)
        resources.status_totals = read_status_totals(in, from->status, &resources);
    return intern_struct_cached(in->interner, &resources, sizeof resources);
}
