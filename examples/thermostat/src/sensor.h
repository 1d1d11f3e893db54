#pragma once

class Sensor {
public:
    Sensor();
    int celsius() const;

private:
    int offset;
};

extern Sensor sensor;
