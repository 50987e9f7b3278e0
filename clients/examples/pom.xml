<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.github.locksim</groupId>
  <artifactId>examples</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Builds the examples with the jar beside them, without installing it</description>

  <modules>
    <module>../java</module>
    <module>first-test</module>
    <module>spring-boot</module>
  </modules>
</project>
