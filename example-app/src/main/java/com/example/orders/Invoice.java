package com.example.orders;

import java.math.BigDecimal;

public record Invoice(String orderId, BigDecimal euros) {
}
