#include "support.h"

#include "example/saves.h"

static const hnd_position somewhere = {3, 4};

static void data_goes_with_its_entity(void **state) {
    (void)state;
    test_heap heap = {0};
    hnd_config config = config_on(&heap, 0);
    hnd_world world;
    hnd_entity orc, elf;
    assert_int_equal(hnd_world_init(&world, &config), HND_OK);
    assert_int_equal(hnd_world_spawn(&world, "orc", somewhere, &orc), HND_OK);
    uint64_t bytes = heap.usage.bytes;
    assert_int_equal(hnd_world_despawn(&world, orc), HND_OK);
    assert_int_equal(heap.usage.bytes, bytes - sizeof "orc");

    assert_int_equal(hnd_world_spawn(&world, "elf", somewhere, &elf), HND_OK);
    assert_int_equal(elf.slot, orc.slot);
    assert_null(hnd_world_find(&world, orc));
    assert_int_equal(hnd_world_despawn(&world, orc), HND_NOT_ALIVE);
    assert_string_equal(hnd_world_find(&world, elf)->name, "elf");
    assert_true(hnd_world_find(&world, elf)->position.y == somewhere.y);
    hnd_world_release(&world);
    assert_int_equal(heap.usage.bytes, 0);
}

/* Each spawn fails at every one of its allocations before it is let through. */
static void a_failed_spawn_is_rolled_back(void **state) {
    (void)state;
    enum { ENTITIES = 40 };
    test_heap heap = {0};
    hnd_config config = config_on(&heap, 0);
    hnd_world world;
    hnd_entity entities[ENTITIES] = {0};
    assert_int_equal(hnd_world_init(&world, &config), HND_OK);
    size_t failures = 0;
    for (size_t live = 0; live < ENTITIES; live++) {
        for (uint64_t nth = 1;; nth++, failures++) {
            heap.fail_from = heap.requests + nth;
            hnd_status status = hnd_world_spawn(&world, "imp", somewhere, &entities[live]);
            if (status == HND_OK)
                break;
            assert_int_equal(status, HND_NO_MEMORY);
            assert_int_equal(hnd_generational_count(&world.entities), live);
            assert_null(hnd_world_find(&world, entities[live]));
        }
        assert_int_equal(entities[live].slot, live + 1);
    }
    assert_true(failures > ENTITIES);
    for (size_t i = 0; i < ENTITIES; i++)
        assert_string_equal(hnd_world_find(&world, entities[i])->name, "imp");
    hnd_world_release(&world);
    assert_int_equal(heap.usage.bytes, 0);
}

typedef struct {
    test_heap heap;
    hnd_world world;
    hnd_entity orc, elf, imp;
} scene;

/* The orc is dead, and the imp has its slot. */
static void set_scene(scene *s) {
    *s = (scene){0};
    hnd_config config = config_on(&s->heap, 0);
    assert_int_equal(hnd_world_init(&s->world, &config), HND_OK);
    assert_int_equal(hnd_world_spawn(&s->world, "orc", somewhere, &s->orc), HND_OK);
    assert_int_equal(hnd_world_spawn(&s->world, " elf\n2", (hnd_position){0.1f, -7}, &s->elf),
                     HND_OK);
    assert_int_equal(hnd_world_despawn(&s->world, s->orc), HND_OK);
    assert_int_equal(hnd_world_spawn(&s->world, "", somewhere, &s->imp), HND_OK);
}

static void assert_scene(const scene *s, hnd_world *world) {
    assert_int_equal(hnd_generational_count(&world->entities), 2);
    assert_null(hnd_world_find(world, s->orc));
    assert_string_equal(hnd_world_find(world, s->elf)->name, " elf\n2");
    assert_true(hnd_world_find(world, s->elf)->position.x == (float)0.1);
    assert_string_equal(hnd_world_find(world, s->imp)->name, "");
}

/* Both directions fail at every one of their allocations before they are let through. */
static void a_rollback_brings_back_entities_and_their_data(void **state) {
    (void)state;
    scene s;
    set_scene(&s);
    hnd_world checkpoint;
    hnd_config config = config_on(&s.heap, 0);
    assert_int_equal(hnd_world_init(&checkpoint, &config), HND_OK);
    for (uint64_t nth = 1;
         s.heap.fail_from = s.heap.requests + nth, hnd_world_copy(&checkpoint, &s.world) != HND_OK;
         nth++)
        assert_int_equal(hnd_generational_count(&checkpoint.entities), 0);
    s.heap.fail_from = 0;

    hnd_entity spawned[2];
    for (int replay = 0; replay < 2; replay++) {
        assert_int_equal(hnd_world_despawn(&s.world, s.elf), HND_OK);
        assert_int_equal(hnd_world_spawn(&s.world, "bat", somewhere, &spawned[replay]), HND_OK);
        for (uint64_t nth = 1; s.heap.fail_from = s.heap.requests + nth,
                      hnd_world_copy(&s.world, &checkpoint) != HND_OK;
             nth++)
            assert_string_equal(hnd_world_find(&s.world, spawned[replay])->name, "bat");
        s.heap.fail_from = 0;
        assert_scene(&s, &s.world);
    }
    assert_memory_equal(&spawned[0], &spawned[1], sizeof *spawned);
    hnd_world_release(&checkpoint);
    hnd_world_release(&s.world);
    assert_int_equal(s.heap.usage.bytes, 0);
}

static bool load_from(scene *s, const char *bytes, size_t size, hnd_world *loaded) {
    FILE *file = tmpfile();
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    hnd_config config = config_on(&s->heap, 0);
    assert_int_equal(hnd_world_init(loaded, &config), HND_OK);
    bool whole = hnd_world_load(loaded, file, 100);
    fclose(file);
    return whole;
}

static void a_save_loads_with_the_same_handles_and_a_damaged_one_is_refused(void **state) {
    (void)state;
    scene s;
    set_scene(&s);
    char bytes[256];
    FILE *file = tmpfile();
    assert_true(hnd_world_save(&s.world, file));
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    hnd_world_release(&s.world);

    hnd_world loaded;
    hnd_entity bat;
    assert_true(load_from(&s, bytes, size, &loaded));
    assert_scene(&s, &loaded);
    assert_int_equal(hnd_world_spawn(&loaded, "bat", somewhere, &bat), HND_OK);
    assert_int_equal(bat.slot, 3);
    hnd_world_release(&loaded);
    for (size_t cut = 0; cut < size; cut++) {
        assert_false(load_from(&s, bytes, cut, &loaded));
        hnd_world_release(&loaded);
        /* Some changes leave a valid save. None may ask for much memory. */
        bytes[cut] ^= 0x40;
        load_from(&s, bytes, size, &loaded);
        assert_in_range(s.heap.usage.bytes, 0, 10000);
        hnd_world_release(&loaded);
        bytes[cut] ^= 0x40;
    }
    assert_int_equal(s.heap.usage.bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_goes_with_its_entity),
        cmocka_unit_test(a_failed_spawn_is_rolled_back),
        cmocka_unit_test(a_rollback_brings_back_entities_and_their_data),
        cmocka_unit_test(a_save_loads_with_the_same_handles_and_a_damaged_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
