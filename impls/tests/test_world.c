#include "support.h"

#include "example/world.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_goes_with_its_entity),
        cmocka_unit_test(a_failed_spawn_is_rolled_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
