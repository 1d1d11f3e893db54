#pragma once
struct Packet {
    explicit Packet(int length) : length(length) {}
    virtual int size() const { return length; }
    int length;
};
Packet *make_packet(int length);
extern Packet *rx_packet, *tx_packet;
