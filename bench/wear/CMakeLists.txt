if(HND_FLAVOUR OR NOT TARGET hnd_trace)
    return()
endif()

hnd_add_program(hnd-wear meter.c orders.c wear_main.c)
target_link_libraries(hnd-wear PRIVATE hnd_lifetimes hnd_trace m)
