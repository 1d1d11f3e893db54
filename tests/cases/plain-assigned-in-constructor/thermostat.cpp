volatile int raw = 21;

struct Sensor {
    Sensor() : offset(raw) {}
    int celsius() const { return offset + raw; }
    int offset;
};
Sensor sensor;
int first_reading;

struct Thermostat {
    Thermostat() : target(raw) { first_reading = sensor.celsius(); }
    int target;
};
Thermostat thermostat;

int main() { return first_reading != 42 || thermostat.target != 21; }
