openapi: 3.1.0
info:
  title: grader upload hook
  version: "1"
security:
  - token: []
paths:
  /api/assignments:
    get:
      summary: The assignments on offer, and the errors of edits that were not taken over
      responses:
        "200":
          description: "`assignments` (name, title, fingerprint) and `errors`"
          content: {application/json: {schema: {type: object, required: [assignments, errors]}}}
        default: {$ref: "#/components/responses/Error"}
  /api/assignments/{name}/submissions:
    post:
      summary: Hand a file in. The answer comes only once it is durably stored.
      parameters:
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Wait"
        - name: Idempotency-Key
          in: header
          description: The same key, student and file give the same id. With another file it is a 422.
          schema: {type: string, maxLength: 200}
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file, student]
              properties:
                file: {type: string, format: binary, description: A .py or .ipynb file or a zip. Repeat it for several files.}
                student: {type: string, minLength: 1, maxLength: 200}
                name: {type: string, maxLength: 200, description: For the report and the CSV}
                callback: {type: string, description: One of the config's `service.callbacks`}
      responses:
        "200": {$ref: "#/components/responses/Submission"}
        "202": {$ref: "#/components/responses/Submission"}
        "413": {$ref: "#/components/responses/Error"}
        "422": {$ref: "#/components/responses/Error"}
        "429": {$ref: "#/components/responses/Error"}
        default: {$ref: "#/components/responses/Error"}
  /api/assignments/{name}/regrade:
    post:
      summary: Grade every stored submission again, and deliver the new results
      parameters: [$ref: "#/components/parameters/Name"]
      responses:
        "202":
          description: How many were queued, and an `error` if an edit was not taken over
          content: {application/json: {schema: {type: object, properties: {queued: {type: integer}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/assignments/{name}/grades.csv:
    get:
      summary: The attempt that counts, for each student who used the upload hook
      parameters: [$ref: "#/components/parameters/Name"]
      responses:
        "200": {description: The sheet, content: {text/csv: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/submissions/{id}:
    get:
      summary: A submission's state and result
      parameters: [$ref: "#/components/parameters/Id", $ref: "#/components/parameters/Wait"]
      responses:
        "200": {$ref: "#/components/responses/Submission"}
        default: {$ref: "#/components/responses/Error"}
  /api/submissions/{id}/report:
    get:
      summary: The student's report; 409 until there is one
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: format, in: query, schema: {enum: [html, markdown, text], default: html}}
      responses:
        "200": {description: The report, content: {text/html: {}, text/markdown: {}, text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/openapi.json:
    get:
      summary: This description
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {}}}
  /healthz:
    get:
      summary: Whether it can grade
      security: []
      responses:
        "200": {description: It can}
        "503": {description: The disk is full or the database or every worker is gone}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Name: {name: name, in: path, required: true, schema: {type: string}}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Wait:
      name: wait
      in: query
      description: Seconds to wait for the result, of which at most 60 are used
      schema: {type: number, minimum: 0}
  responses:
    Submission:
      description: "`result` is a Result, and is absent or null until there is one"
      content:
        application/json:
          schema:
            type: object
            required: [id, state]
            properties:
              id: {type: string}
              state: {enum: [queued, running, done]}
              result: {type: [object, "null"]}
              delivery: {enum: [waiting, failing, delivered], description: Of the callback if there is one}
    Error:
      description: For 413 and 429, `error` is worded for the student
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
