#pragma once
template <class T> struct Tracked {
    Tracked() : next(head) { head = static_cast<T *>(this), count++; }
    T *next;
    static inline T *head = nullptr;
    static int count;
};
template <class T> int Tracked<T>::count = 0;
struct Wheel : Tracked<Wheel> {};
