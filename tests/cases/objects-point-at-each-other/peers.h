#pragma once
struct Named {
    virtual int id() const { return 1; }
};
struct Port {
    int number;
};
struct Peer : Named, Port {
    Peer(Peer &other, int number);
    Port &remote;
    const int *remote_number;
};
extern Peer client, server;
