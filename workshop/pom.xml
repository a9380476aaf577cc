<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.kiln</groupId>
    <artifactId>kiln</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>kiln-workshop</artifactId>
  <description>A class: the course, the seats, the hub and the teacher's board</description>

  <dependencies>
    <dependency>
      <groupId>dev.kiln</groupId>
      <artifactId>kiln-jupyter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Named here, or it would come by way of the server, which leaves out its Jetty. -->
    <dependency>
      <groupId>dev.kiln</groupId>
      <artifactId>kiln-dbfs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kiln</groupId>
      <artifactId>kiln-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- For the compiler. At run time it is inside the server's jar. -->
    <dependency>
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>${javalin.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>org.eclipse.jetty.ee10</groupId>
          <artifactId>jetty-ee10-annotations</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/js/board</directory>
        <targetPath>dev/kiln/workshop/board</targetPath>
      </resource>
    </resources>
  </build>
</project>
