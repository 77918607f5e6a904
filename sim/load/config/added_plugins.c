#include "sim/load/config/added_plugins.h"

#include "engine/plugins/registry.h"
#include "sim/util/overwrite_guard.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <zlib.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
    MAX_ADDED_PLUGINS = 32, /* a profile's plugins must fit the bits of a word */
    MAX_NAME_LENGTH = 63,
    MAX_STATE_SIZE = 1 << 30,
};

const struct added_plugin *added_plugins_find(const struct added_plugins *added, const char *name)
{
    for (uint32_t i = 0; added && i < added->list.count; i++)
        if (strcmp(added->list.items[i]->plugin.name, name) == 0)
            return added->list.items[i];
    return NULL;
}

static bool check_definition(const struct added_plugins *added, const schedsim_plugin_t *definition,
                             struct error *error)
{
    if (definition->api != SCHEDSIM_PLUGIN_API)
        return error_set(error, "the plugin was built for plugin API %d, expected %d",
                         definition->api, SCHEDSIM_PLUGIN_API);
    const char *name = definition->name ? definition->name : "";
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789")] ||
        strlen(name) > MAX_NAME_LENGTH)
        return error_set(
            error,
            "invalid plugin name '%.80s': expected a letter, then up to %d letters and "
            "digits",
            name, MAX_NAME_LENGTH - 1);
    if (plugin_find(name) || plugin_is_retired(name))
        return error_set(error, "the plugin name %s is that of a built-in plugin", name);
    if (added_plugins_find(added, name))
        return error_set(error, "the plugin name %s is that of an earlier plugin", name);
    if (!plugin_adapt(definition).points)
        return error_set(error, "plugin %s has no function for any extension point", name);
    if (definition->state_size > MAX_STATE_SIZE)
        return error_set(error, "plugin %s has a state_size above 1 GiB", name);
    return added->list.count < MAX_ADDED_PLUGINS ||
           error_set(error, "at most %d plugins can be added", MAX_ADDED_PLUGINS);
}

bool added_plugins_add(struct added_plugins *added, const schedsim_plugin_t *definition,
                       struct error *error)
{
    if (!check_definition(added, definition, error))
        return false;
    struct added_plugin *plugin = memory_alloc_zeroed(1, sizeof *plugin);
    plugin->plugin = plugin_adapt(definition);
    describe_added_args(plugin, definition);
    VECTOR_PUSH(&added->list, plugin);
    return true;
}

static void compute_checksum(struct input_file *file)
{
    FILE *stream = fopen(file->name, "re");
    unsigned char chunk[BUFSIZ];
    for (size_t size; stream && (size = fread(chunk, 1, sizeof chunk, stream));) {
        file->bytes += size;
        file->crc32 = (uint32_t)crc32(file->crc32, chunk, (unsigned)size);
    }
    if (stream)
        fclose(stream);
}

bool added_plugins_load(struct added_plugins *added, struct input_file *object, struct error *error)
{
    const char *path = object->name;
    if (!overwrite_guard_check_input_path(path, error))
        return false;
    /* A static program has no dynamic loader, and exports no function that a plugin could call. */
    if (!getauxval(AT_BASE))
        return error_set(error,
                         "%s: this program is statically linked and cannot load a plugin; use one "
                         "that `make install` built",
                         path);
    /* Without a slash, dlopen would search the system library directories. */
    struct string_buffer file = {0};
    string_buffer_printf(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(string_buffer_get(&file), RTLD_NOW | RTLD_LOCAL);
    string_buffer_free(&file);
    if (!library)
        return error_set(error, "cannot load the plugin %s", dlerror());
    VECTOR_PUSH(&added->libraries, library);
    compute_checksum(object);
    const schedsim_plugin_t *definition = dlsym(library, "schedsim_plugin");
    if (!definition)
        return error_set(error, "%s: not a plugin: it does not define schedsim_plugin", path);
    struct error cause;
    return added_plugins_add(added, definition, &cause) ||
           error_set(error, "%s: %s", path, cause.text);
}

void added_plugins_free(struct added_plugins *added)
{
    if (!added)
        return;
    EACH_IN (plugin, &added->list)
        free(*plugin);
    EACH_IN (library, &added->libraries)
        dlclose(*library);
    VECTOR_FREE(&added->list);
    VECTOR_FREE(&added->libraries);
    free(added);
}
