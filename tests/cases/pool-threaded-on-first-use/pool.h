#pragma once

struct Pool {
    struct Block {
        Block *next;
        int data;
    };
    Block *take() {
        if (!threaded) {
            for (Block &b : blocks) {
                b.next = free;
                free = &b;
            }
            threaded = true;
        }
        Block *b = free;
        free = b->next;
        return b;
    }
    Block blocks[4] = {};
    Block *free = nullptr;
    bool threaded = false;
};
extern Pool pool;

struct Client {
    Client() : block(pool.take()) {}
    Pool::Block *block;
};
